"""Drives the language server over the sample project in the working directory."""

import json
import tempfile
import unittest
from pathlib import Path

from client import Client, Json

BLUR = Path("src/blur.cu").absolute()
HALO = Path("include/halo.cuh").absolute()
FAULTY = BLUR.read_text()
CORRECT = FAULTY.replace("threadIdx.x < 64", "blockIdx.x < 64")
SPLIT = "cohort-divergent-sync"
HIDDEN = "cohort-hidden-sync"


def place(line: int, character: int) -> Json:
    return {"line": line, "character": character}


class Session(unittest.TestCase):
    def setUp(self) -> None:
        self.client = Client(["cohort-tidy", "--lsp"])

    def tearDown(self) -> None:
        self.assertEqual(self.client.stop(), 0)

    def by_check(self, file: Path) -> dict[str, Json]:
        return {found.get("code", ""): found for found in self.client.diagnostics(file)}

    def ask(self, method: str, file: Path, **params: Json) -> Json:
        params["textDocument"] = {"uri": file.as_uri()}
        return self.client.request(f"textDocument/{method}", params)["result"]

    def test_anchors_a_finding_in_the_open_file(self) -> None:
        self.client.open(BLUR, FAULTY.replace("    storeHalo", "/*😀*/storeHalo"))
        found = self.by_check(BLUR)[SPLIT]
        self.assertEqual(found["range"], {"start": place(4, 6), "end": place(4, 15)})
        barrier = found["relatedInformation"][0]["location"]
        self.assertEqual((barrier["uri"], barrier["range"]["start"]), (HALO.as_uri(), place(4, 2)))
        self.assertTrue(found["codeDescription"]["href"].endswith("/checks/divergent-sync.md"))

    def test_publishes_only_the_last_of_quick_edits(self) -> None:
        self.client.open(BLUR, FAULTY)
        self.assertIn(SPLIT, self.by_check(BLUR))
        for text in [FAULTY, FAULTY[:60], CORRECT]:
            self.client.change(BLUR, text)
        self.assertEqual(set(self.by_check(BLUR)), {HIDDEN})

    def test_follows_edits_to_host_code(self) -> None:
        kernel = ("template <int N> __global__ void k() {\n"
                  "  if (threadIdx.x < N)\n    __syncthreads();\n}\n")
        self.client.open(BLUR, kernel + "void run() { k<64><<<1, 64>>>(); }\n")
        self.assertEqual(self.by_check(BLUR), {})
        for body, expected in [
            ("k<64><<<1, 128>>>();", {SPLIT}),
            ("int unused; k<64><<<1, 128>>>();", {SPLIT}),
            ("k<128><<<1, 128>>>();", set()),
            ("k<128><<<1, 256>>>();", {SPLIT}),
        ]:
            self.client.change(BLUR, kernel + "void run() { " + body + " }\n")
            self.assertEqual(set(self.by_check(BLUR)), expected, body)

    def test_checks_an_unsaved_header_through_its_includer(self) -> None:
        self.client.open(BLUR, FAULTY)
        self.assertIn(SPLIT, self.by_check(BLUR))
        self.client.open(HALO, HALO.read_text())
        self.assertEqual(self.by_check(HALO)[SPLIT]["range"]["start"], place(4, 2))
        self.client.change(HALO, HALO.read_text().replace("__syncthreads();", ""))
        self.assertEqual(self.by_check(HALO), {})
        self.assertEqual(self.by_check(BLUR), {})

    def test_sees_a_kernel_in_another_file(self) -> None:
        launch = Path("src/launch.cu").absolute()
        self.client.open(launch, launch.read_text())
        self.assertEqual(set(self.by_check(launch)), {"cohort-block-size"})
        self.client.change(launch, launch.read_text().replace("256", "128"))
        self.assertEqual(self.by_check(launch), {})

    def test_needs_no_database_and_no_file_on_disk(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "new é.cu")
            self.client.open(file, FAULTY.replace('"halo.cuh"', f'"{HALO}"'))
            self.assertIn(SPLIT, self.by_check(file))

    def test_offers_fixes_and_hovers(self) -> None:
        self.client.open(BLUR, FAULTY)
        actions = self.ask("codeAction", BLUR, range={"start": place(4, 5), "end": place(4, 5)})
        (fix,) = [action for action in actions if action["isPreferred"]]
        edits = [edit["newText"] for edit in fix["edit"]["changes"][HALO.as_uri()]]
        self.assertIn("COHORT_COLLECTIVE(block) ", edits)

        self.client.change(BLUR, "__global__ void k(int* out) {\n"
                           "  int warp = threadIdx.x / 32;\n"
                           "  if (warp < 2)\n    __syncthreads();\n  out[warp] = 1;\n}\n"
                           "void run() { k<<<1, 256>>>(nullptr); }\n")
        self.assertIn("0-63", self.ask("hover", BLUR, position=place(3, 8))["contents"]["value"])
        self.assertIn("warp", self.ask("hover", BLUR, position=place(1, 7))["contents"]["value"])
        self.assertIsNone(self.ask("hover", BLUR, position=place(99, 0)))

    def test_outlives_half_typed_code_and_a_crash(self) -> None:
        self.client.open(BLUR, FAULTY + "__global__ void half(int")
        self.assertIn("not wholly checked", self.by_check(BLUR)[""]["message"])
        self.client.change(BLUR, FAULTY + "#pragma clang __debug crash\n")
        self.assertIn("crashed", self.by_check(BLUR)[""]["message"])
        self.client.change(BLUR, FAULTY)
        self.assertEqual(set(self.by_check(BLUR)), {SPLIT, HIDDEN})

    def test_tells_of_progress_and_severity(self) -> None:
        self.client.stop()
        command = ["cohort-tidy", "--lsp", "--min-severity=latent"]
        self.client = Client(command, window={"workDoneProgress": True})
        self.client.open(BLUR, FAULTY)
        asked = self.client.wait_for(lambda m: m.get("method") == "window/workDoneProgress/create")
        self.client.send_body(json.dumps({"id": asked["id"], "result": None}).encode())
        for kind in ("begin", "end"):
            sent = self.client.wait_for(lambda m: m.get("method") == "$/progress")["params"]
            self.assertEqual(sent["token"], asked["params"]["token"])
            self.assertEqual(sent["value"]["kind"], kind)
        [found] = self.client.diagnostics(BLUR)
        self.assertEqual(found["data"], {"severity": "latent", "kernel": "blur"})

    def test_outlives_malformed_messages(self) -> None:
        self.client.send_bytes(b"Content-Length: many\r\n\r\nnoise\r\n\r\n")
        for body, code in [(b"{", -32700), (b"[" * 100_000, -32700), (b"7", -32600)]:
            self.client.send_body(body)
            self.assertEqual(self.client.wait_for(lambda m: "error" in m)["error"]["code"], code)
        self.client.notify("textDocument/didOpen", {"textDocument": 7})
        self.client.notify("textDocument/didChange", None)
        self.assertEqual(self.client.request("textDocument/hover", [])["error"]["code"], -32602)
        self.assertEqual(self.client.request("no/such", {})["error"]["code"], -32601)


if __name__ == "__main__":
    unittest.main()
