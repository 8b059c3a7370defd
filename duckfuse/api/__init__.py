"""What users call. Each job reads as a short list of steps."""
