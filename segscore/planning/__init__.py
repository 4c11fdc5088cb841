"""Planning work from scores: time, difficulty, quotes and routing."""
