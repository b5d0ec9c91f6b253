"""The focused crawler: a kernel that fetches and stores, and strategies that say which URL comes next."""
