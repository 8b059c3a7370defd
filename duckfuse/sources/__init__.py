"""Users' data in, reduced by SQL to the counts that models are fitted to."""
