"""Certificates for servers that the tests run themselves."""

import subprocess


def self_signed(folder, address="127.0.0.1"):
    """Returns the paths of a certificate for that address, and of its key."""
    certificate, key = folder / f"{address}.pem", folder / f"{address}.key"
    command = ["openssl", "req", "-x509", "-noenc", "-keyout", key, "-out", certificate]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-subj", "/CN=gateway", "-addext", f"subjectAltName=IP:{address}"]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key
