"""Keeps a server under test on loopback, whatever it is told, and logs what it tried."""

import os
import socket
import sys

LOOPBACK = ("127.0.0.1", "localhost", "::1")
real_bind = socket.socket.bind


def bind(self, address):
    if self.family in (socket.AF_INET, socket.AF_INET6):
        if address[1]:
            os.write(2, f"ASKED TO LISTEN ON {address[0]}\n".encode())
        address = ("127.0.0.1" if self.family == socket.AF_INET else "::1", address[1])
    real_bind(self, address)


def stay_inside(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if (host.decode() if isinstance(host, bytes) else host) not in LOOPBACK:
        os.write(2, f"TRIED TO REACH {host}\n".encode())
        raise PermissionError(host)


socket.socket.bind = bind
sys.addaudithook(stay_inside)
