# The one tag that each line runs.
v7.1: 7.1.67
v7.3: 7.3.63
v7.4: 7.4.1
