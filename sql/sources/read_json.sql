-- Types come from all rows: from a sample, a late 0.4 would be read as 0.
read_json($files, union_by_name = true, sample_size = -1)
