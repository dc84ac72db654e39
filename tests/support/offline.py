"""Keeps a whole process on loopback, whatever address a real model makes up."""

import ipaddress
import socket
import sys


def is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def keep_to_loopback(*other_hosts):
    """Other names fail to resolve, and other addresses to connect, before anything is sent."""
    allowed = set(other_hosts)
    for host in other_hosts:
        allowed |= {address[0] for *_, address in socket.getaddrinfo(host, None)}

    def refuse(event, arguments):
        if event == "socket.getaddrinfo":
            host = arguments[0].decode() if isinstance(arguments[0], bytes) else arguments[0]
        elif event == "socket.connect" and isinstance(arguments[1], tuple):
            host = arguments[1][0]
        else:
            return
        if host and host not in allowed and not is_loopback(host):
            raise socket.gaierror(socket.EAI_NONAME, "only loopback may be reached")

    sys.addaudithook(refuse)
