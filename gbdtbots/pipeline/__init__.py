"""The stages of training, each a function from files to files that is safe to run again."""
