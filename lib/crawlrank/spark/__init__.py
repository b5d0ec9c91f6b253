"""How stages run on Spark: the session, tasks, shuffles and GraphFrames. No other package imports pyspark."""
