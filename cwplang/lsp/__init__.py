"""The language server.

`server` and `requests` speak the protocol, and `project` keeps an `analysis` of each open file. These live on the event
loop and do nothing slow: whatever reads or solves a model is a plain function, which `background` runs on a thread.
"""
