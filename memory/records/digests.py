"""Short, stable names for things."""

from hashlib import blake2b


def digest(*parts: object) -> str:
    """80 bits in hex. Each part goes in with its length, so parts cannot run together."""
    hashed = blake2b(digest_size=10)
    for part in parts:
        data = str(part).encode(errors="surrogatepass")
        hashed.update(len(data).to_bytes(8) + data)
    return hashed.hexdigest()
