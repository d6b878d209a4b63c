"""The independent programs: OpenSSL's and xmlsec's tools, keytool, msoffcrypto-tool and POI."""

import subprocess
from pathlib import Path

from tools.environments import ENVIRONMENT, pip_environment
from tools.servers import maven

HERE = Path(__file__).parent


def run(*command, folder=None, stdin=""):
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def openssl(folder, *arguments):
    return run(ENVIRONMENT / "bin/openssl", *arguments, folder=folder)


def xmlsec(folder, *arguments):
    return run(ENVIRONMENT / "bin/xmlsec1", *arguments, folder=folder)


def keytool(folder, *arguments, stdin=""):
    options = [f"-J{option}" for option in maven.QUICK_START]
    return run(maven.java_home() / "bin/keytool", *options, *arguments, folder=folder, stdin=stdin)


def _as_lines(jobs):
    return "".join("\t".join(map(str, job)) + "\n" for job in jobs)


def msoffcrypto(jobs):
    """Does all the jobs of msoffcrypto_jobs.py in one run."""
    prefix = pip_environment("msoffcrypto", ["msoffcrypto-tool==6.0.0"])
    run(prefix / "bin/python", "-X", "utf8", HERE / "msoffcrypto_jobs.py", stdin=_as_lines(jobs))


def poi(jobs):
    """Does all the jobs of ProtectWithPoi.java in one run, and returns the answer to each."""
    classpath = maven.pom_classpath(HERE / "poi/pom.xml")
    # POI refuses to sign with SHA-512 without the second.
    settings = ["-Dfile.encoding=UTF-8", "-Dorg.apache.xml.security.ignoreLineBreaks=true"]
    command = [maven.java(), *maven.QUICK_START, *settings, "-cp", classpath]
    output = run(*command, HERE / "poi/ProtectWithPoi.java", stdin=_as_lines(jobs))
    answers = [line[2:] for line in output.splitlines() if line.startswith("= ")]
    return dict(zip(jobs, answers, strict=True))
