"""The six stages. Each is a module with `build(context) -> Built`, or a package with such a module `build`."""
