"""The six stages and the Spark session. No other package imports pyspark."""
