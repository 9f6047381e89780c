"""Load the `solr` export in Lucene's own parser, which Solr, Elasticsearch and OpenSearch all use.

apt-get install --no-install-recommends liblucene8-java default-jdk-headless
python -m bench.synonyms
"""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harvester import Workspace

JARS = [
    *Path("/usr/share/java").glob("lucene-core-8*.jar"),
    *Path("/usr/share/java").glob("lucene-analyzers-common-8*"),
]
NAMES = ["C++", "#1 Hit", "Korea, Republic of", "a => b", "back\\slash", 'The "Best" Tea', "AT&T", "Москва", "北京"]

# Parses the file with two analysers, and prints the terms that the one which changes nothing arrives at.
LOADER = """
import java.nio.file.*;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.core.KeywordAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.util.CharsRef;

public class Load {
    public static void main(String[] arguments) throws Exception {
        for (Analyzer analyzer : new Analyzer[] {new StandardAnalyzer(), new KeywordAnalyzer()}) {
            SolrSynonymParser parser = new SolrSynonymParser(true, true, analyzer) {
                public void add(CharsRef input, CharsRef output, boolean keepsInput) {
                    if (analyzer instanceof KeywordAnalyzer) System.out.println(input + "\\t" + output);
                    super.add(input, output, keepsInput);
                }
            };
            parser.parse(Files.newBufferedReader(Path.of(arguments[0])));
            parser.build();
        }
    }
}
"""


def export(folder: Path) -> Path:
    """Export a class in which each awkward name has one other spelling."""
    (folder / "notes.txt").write_text("We sell teas such as Sencha and Matcha.")
    workspace = Workspace(folder / "workspace")
    workspace.index([folder / "notes.txt"])
    workspace.harvest("teas")
    for number, name in enumerate(NAMES):
        workspace["teas"].mark([name, f"Other {number}"], "accept")
        workspace["teas"].merge(name, [f"Other {number}"])
    workspace.export("teas", folder / "synonyms.txt", "solr")
    return folder / "synonyms.txt"


def main() -> None:
    if not (shutil.which("javac") and len(JARS) > 1):
        sys.exit("This check needs Debian's packages liblucene8-java and default-jdk-headless.")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "Load.java").write_text(LOADER)
        java = ["java", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", ":".join(map(str, JARS))]
        printed = subprocess.check_output([*java, folder / "Load.java", export(folder)], encoding="utf-8")
    found = {tuple(line.split("\t")) for line in printed.splitlines()}
    meant = {(name, f"Other {number}") for number, name in enumerate(NAMES)}
    if wrong := found ^ (meant | {pair[::-1] for pair in meant}):
        sys.exit(f"Lucene and the export disagree about these pairs: {sorted(wrong)}")
    print(
        f"Lucene {JARS[0].stem.rpartition('-')[2]} loads the synonyms of {len(NAMES)} awkward names as they were meant."
    )


if __name__ == "__main__":
    main()
