"""The questions that follow a signature. config/questions.py says when each is asked."""
