"""What a study hands over: values, tables, figures and claims; and running a study."""
