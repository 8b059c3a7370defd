tidy($cell)
