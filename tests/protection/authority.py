"""Certificate authorities made with the openssl program, whose lists are served on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.protection.peers import openssl

EC_KEY = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256")
AUTHORITY = ("basicConstraints=critical,CA:true", "keyUsage=critical,keyCertSign,cRLSign")
SIGNER = ("basicConstraints=CA:false", "keyUsage=critical,digitalSignature")


class ListServer(ThreadingHTTPServer):
    """Serves a folder's files, also when it is asked as a proxy, and notes every request."""

    def __init__(self, folder):
        self.requests = requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                requests.append(self.path)
                file = folder / urlsplit(self.path).path.lstrip("/")
                self.send_response(200 if file.is_file() else 404)
                self.end_headers()
                self.wfile.write(file.read_bytes() if file.is_file() else b"")

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


class Authorities:
    """Root issues Office, and Office issues the signers. NAME has NAME.key and NAME.pem."""

    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        (folder / "empty.cnf").touch()
        self.issue("Root", None, AUTHORITY)
        self.issue("Office", "Root", AUTHORITY)
        self.publish_list("Root")
        self.publish_list("Office")

    def issue(self, name, issuer="Office", extensions=SIGNER, *, key=EC_KEY, point="", more=()):
        """Also writes NAME.id: the key, the certificate and that of Office."""
        arguments = ["req", "-config", "empty.cnf", "-x509", *key, "-noenc", "-utf8", *more]
        arguments += ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        if issuer:
            arguments += ["-CA", f"{issuer}.pem", "-CAkey", f"{issuer}.key"]
        if issuer and point is not None:
            point = point or f"{self.url}/{issuer}.crl"
            extensions = [*extensions, f"crlDistributionPoints=URI:{point}"]
        openssl(self.folder, *arguments, *(f"-addext={each}" for each in extensions))
        files = [f"{name}.key", f"{name}.pem", *([f"{issuer}.pem"] if issuer else [])]
        identity = self.folder / f"{name}.id"
        identity.write_text("".join((self.folder / file).read_text() for file in files))
        return identity

    def publish_list(self, issuer, revoked=(), more=("-crldays", "1"), form="DER"):
        (self.folder / "index").write_text("")
        (self.folder / "ca.cnf").write_text("[ca]\ndefault_ca=own\n[own]\ndatabase=index\n")
        command = ["ca", "-config", "ca.cnf", "-md", "sha256"]
        command += ["-cert", f"{issuer}.pem", "-keyfile", f"{issuer}.key"]
        for name in revoked:
            openssl(self.folder, *command, "-revoke", f"{name}.pem")
        openssl(self.folder, *command, "-gencrl", *more, "-out", "list")
        openssl(self.folder, "crl", "-in", "list", "-outform", form, "-out", f"{issuer}.crl")

    def export(self, name, password, *more):
        """A PKCS#12 file in which the alias is the name."""
        command = ["pkcs12", "-export", "-in", f"{name}.id", "-name", name, "-out", f"{name}.p12"]
        openssl(self.folder, *command, "-passout", f"pass:{password}", *more)
        return self.folder / f"{name}.p12"
