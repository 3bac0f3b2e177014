"""Which addresses are on the public internet, and which hosts a request may name."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from agents_runtime.core.outbound import ANY_HOST

HOST_NAME = re.compile(r"(?=.{1,253}\Z)[a-z0-9-]+(\.[a-z0-9-]+)*")

_GLOBAL_UNICAST = ip_network("2000::/3")  # IPv4-mapped and IPv4-compatible addresses are outside it
_NAT64 = ip_network("64:ff9b::/96")
_CALLED_GLOBAL_BY_PYTHON = [
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("2002::/16"),  # 6to4, which can wrap any IPv4 address
    ip_network("3fff::/20"),  # documentation
]


def is_public(text: str) -> bool:
    """False too for anything that is not an address in its usual spelling."""
    try:
        address = ip_address(text)
    except ValueError:
        return False
    if address in _NAT64:
        address = IPv4Address(address.packed[-4:])
    if isinstance(address, IPv6Address) and (address.scope_id or address not in _GLOBAL_UNICAST):
        return False
    return address.is_global and not address.is_multicast and not any(address in x for x in _CALLED_GLOBAL_BY_PYTHON)


@dataclass(frozen=True)
class Permit:
    hosts: Collection[str]  # granted, in lower case
    private_hosts: Collection[str] = ()  # listed by the operator, as `host` or `host:port`

    def covers(self, host: str) -> bool:
        return self.names(host) or ANY_HOST in self.hosts

    def names(self, host: str) -> bool:
        return host != ANY_HOST and host in self.hosts

    def may_be_private(self, host: str, port: int) -> bool:
        return self.names(host) and (host in self.private_hosts or f"{host}:{port}" in self.private_hosts)
