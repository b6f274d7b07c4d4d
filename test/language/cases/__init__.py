"""Small programs for each rule of the language, by topic. Expected values come from NumPy or plain arithmetic."""
