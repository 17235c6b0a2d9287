"""Who is trained on and who is tested. Each kind of evidence is one source of folds."""
