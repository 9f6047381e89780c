"""Opens sockets, and only to addresses that a stranger's link may lead to."""

from __future__ import annotations

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # older Pythons call most of it global


class PrivateAddressError(Exception):
    """Not an `OSError`, so that the HTTP library passes it on as it is."""


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if carried := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(carried))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved or address in _PROTOCOL_ASSIGNMENTS)


class Guard:
    """Resolves a name once and connects to the very address it checked, which defeats DNS rebinding."""

    def __init__(self) -> None:
        self._public_hosts: set[str] = set()

    def connect(self, host: str, port: int, timeout: float, *, may_be_private: bool) -> socket.socket:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        addresses = [str(info[4][0]) for info in found]
        # To name a site on the internet is not to let it move into the user's network halfway through.
        if not may_be_private or host in self._public_hosts:
            addresses = list(filter(is_public, addresses))
        if not addresses:
            raise PrivateAddressError(f"{host} has a private address, which is reached only if you name it")
        if any(map(is_public, addresses)):
            self._public_hosts.add(host)
        for address in addresses[:-1]:
            try:
                return socket.create_connection((address, port), timeout / len(addresses))
            except OSError:
                continue
        return socket.create_connection((addresses[-1], port), timeout)
