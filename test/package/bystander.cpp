// Only its compile command matters.
