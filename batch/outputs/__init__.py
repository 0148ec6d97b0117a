"""The kinds of output: a stream, a file, a folder, a store, and a cluster's folder of Parquet."""
