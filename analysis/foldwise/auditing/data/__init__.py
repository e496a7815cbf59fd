"""From a table or recordings to a data set whose columns have roles."""
