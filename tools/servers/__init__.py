"""Real servers for the tests, the benchmark and `./dev server NAME`.

Each server is a module whose `start()` is a context manager. It yields an object with a `url`,
and ends the server and removes its data on exit. Servers listen on the loopback interface only.
"""
