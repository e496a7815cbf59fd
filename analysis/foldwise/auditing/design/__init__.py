"""How the data is scored: the splits, the models, the choice between them, and how much work is done."""
