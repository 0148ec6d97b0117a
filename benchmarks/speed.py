"""Time the bundled models and the peer, from file to result: python benchmarks/speed.py FOLDER [--against CHECKOUT]

Run it on an idle Linux machine. They take turns, so that all meet the same noise.
"""

import argparse
import io
import subprocess
import sys
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from timing import environment, measured

ROOT = Path(__file__).parents[1]
# Each line that it is sent names files. It answers with the seconds from those files to their JSON.
_SERVER = """
import json, sys, time, pathlib, gnnrr
label = gnnrr.load(sys.argv[1], device="cpu")
for line in sys.stdin:
    start = time.perf_counter()
    for result in label([pathlib.Path(name) for name in line.rstrip("\\n").split("\\t")]):
        assert "error" not in result and json.dumps(result)
    print(time.perf_counter() - start, flush=True)
"""

Versions = dict[str, tuple[Path | None, str]]  # a checkout, if it is another, and its model


class Server:
    """One version of gnnrr, loaded, in a process of its own."""

    def __init__(self, package: Path | None = None, model: str = "bundled") -> None:
        command, pipe = [sys.executable, "-P", "-c", _SERVER, model], subprocess.PIPE
        self.process = subprocess.Popen(command, env=environment(package), stdin=pipe, stdout=pipe, text=True)
        self.seconds([ROOT / "examples" / "judgment.txt"])

    def seconds(self, files: list[Path]) -> float:
        assert self.process.stdin and self.process.stdout
        print(*files, sep="\t", file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def peer_seconds(files: list[Path]) -> float:
    """It is given the sentences, so it is spared reading and splitting."""
    from peer import Peer

    import gnnrr

    documents = [[row["text"] for row in result["sentences"]] for result in gnnrr.load(device="cpu")(files)]
    peer = Peer().eval()
    peer(["It warms up."])
    start = time.perf_counter()
    for sentences in documents:
        peer(sentences)
    return time.perf_counter() - start


def throughput(versions: Versions, files: list[Path], every: int) -> None:
    servers = {name: Server(*version) for name, version in versions.items()}
    singly = [[server.seconds([file]) for server in servers.values()] for file in files]
    turns = [[server.seconds(files[first::5]) for server in servers.values()] for first in range(5)]
    sample, peer = files[::every], peer_seconds(files[::every])
    print(f"{len(files)} judgments; the peer takes {peer / len(sample):.1f} s each on {len(sample)} of them")
    for column, (name, server) in enumerate(servers.items()):
        alone, together = (sum(row[column] for row in rows) / len(files) for rows in (singly, turns))
        ratio = peer / server.seconds(sample)
        print(f"{name}: {together:.3f} s each as a run, {alone:.3f} s one by one; {ratio:.0f} times the peer")
        server.process.communicate()


def commands(versions: Versions, files: list[Path], folder: Path) -> None:
    (short := folder / "short.txt").write_text("Heard counsel. The appeal is dismissed.", encoding="utf-8")
    runs = [
        [measured("label", short, "--model", model, package=package)[0] for package, model in versions.values()]
        for _ in range(5)
    ]
    for column, (name, (package, model)) in enumerate(versions.items()):
        run = ["label", *files[::5], "--model", model, "--format", "jsonl"]
        seconds, memory = measured(*run, package=package)
        with ThreadPoolExecutor(2) as pool:
            both = max(job.result()[0] for job in [pool.submit(measured, *run, package=package) for _ in range(2)])
        print(f"{name}: one short file {median(row[column] for row in runs):.2f} s; {len(files[::5])} files", end=" ")
        print(f"{seconds:.1f} s and {memory:.2f} GiB, and two such runs side by side {both:.1f} s")


def limits(files: list[Path], folder: Path) -> None:
    import gnnrr

    text, server = "\n\n".join(result["text"] for result in gnnrr.load(device="cpu")(files[:20])), Server()
    for repeats in (1, 10):
        (file := folder / "long.txt").write_text(text[:140_000] * repeats, encoding="utf-8")
        memory = measured("label", file, "--format", "jsonl")[1]
        print(f"{140_000 * repeats:,} characters: {server.seconds([file]):.1f} s, {memory:.2f} GiB")
    server.process.communicate()
    for count in (100, 1000):
        with tarfile.open(archive := folder / "many.tar", "w") as tar:
            for number in range(count):
                member, data = tarfile.TarInfo(f"{number}.txt"), text[130 * number :][: 600 + number % 50 * 30].encode()
                member.size = len(data)
                tar.addfile(member, io.BytesIO(data))
        print(f"a tar of {count} short texts: {measured('label', archive, '-o', folder / f'{count}.jsonl')[1]:.2f} GiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of judgments")
    parser.add_argument("--against", type=Path, metavar="DIR", help="also time the checkout in DIR/gnnrr")
    parser.add_argument("--peer-every", type=int, default=1, metavar="N", help="give the slow peer every nth file")
    parser.add_argument("--limits", action="store_true", help="also try a very long judgment, and 1,000 short ones")
    arguments = parser.parse_args()
    with TemporaryDirectory() as temporary:
        judgments = sorted(arguments.folder.resolve().iterdir())
        versions: Versions = {model: (None, model) for model in ("base", "small")}
        if arguments.against:
            versions[str(arguments.against)] = arguments.against, "bundled"
        throughput(versions, judgments, arguments.peer_every)
        commands(versions, judgments, Path(temporary))
        if arguments.limits:
            limits(judgments, Path(temporary))
