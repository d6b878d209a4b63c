"""One job in each file: a docstring for the list of jobs, and `run(session: Session)`."""
