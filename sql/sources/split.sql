string_split($cell::VARCHAR, $separator)
