amount_in_text($cell)
