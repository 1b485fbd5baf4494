"""A DNS server for one name, which stands in for a headless Kubernetes service."""

import socket
import socketserver
import struct
import threading


class _Answer(socketserver.BaseRequestHandler):
    def handle(self):
        query, link = self.request
        question = query[12 : query.index(0, 12) + 5]
        wants_ipv4 = question[-4:-2] == b"\0\1"
        hosts = self.server.hosts if wants_ipv4 else []
        header = query[:2] + struct.pack("!5H", 0x8580, 1, len(hosts), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4)
        records = b"".join(record + socket.inet_aton(host) for host in hosts)
        link.sendto(header + question + records, self.client_address)


class NameServer(socketserver.UDPServer):
    """A context manager. Every name resolves to `hosts`."""

    def __init__(self, hosts):
        super().__init__(("127.0.0.1", 0), _Answer)
        self.hosts = hosts
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def target(self, port):
        return f"dns://127.0.0.1:{self.server_address[1]}/replicas.test:{port}"

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
