"""The Java image: a JDK, JUnit 5, the runner's server compiled, and an archive of the classes they load."""

import shlex
from importlib.resources import files
from pathlib import Path

from agentcoder.sandbox.images import host
from agentcoder.sandbox.images.toolchain import Toolchain, output_of

JUNIT = Path("/usr/share/java")
JARS = """junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons
junit-platform-engine junit-platform-launcher opentest4j apiguardian-api univocity-parsers
junit-platform-console junit-platform-reporting picocli"""
SOURCES = [it for it in (files("agentcoder.sandbox") / "runners/java").iterdir() if it.name.endswith(".java")]
HOME = """java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p'"""
# The archive saves most of each start. It names the jar by its path, which must therefore be relative.
EXPORT = f"""home=$({HOME}) java="$1/usr/local/java"
mkdir -p "$java" "$1/tmp/work/classes" && cd "$1/tmp/work"
for part in bin conf lib release; do
    (cd "$home" && find -L $part -type f ! -name src.zip ! -name 'classes_*' |
        xargs cp -L --parents -t "$java")
done
{"; ".join(f"printf %s {shlex.quote(it.read_text())} > {it.name}" for it in sorted(SOURCES, key=str))}
for jar in {" ".join(JARS.split())}; do (cd classes && "$home/bin/jar" xf {JUNIT}/$jar.jar); done
rm -rf classes/module-info.class classes/META-INF/MANIFEST.MF classes/META-INF/versions
"$home/bin/javac" -encoding UTF-8 -nowarn -cp classes -d classes *.java
jar=../../usr/local/java/runner.jar
"$home/bin/jar" c0f $jar -C classes .
touch -d @1000000000 $jar
"$java/bin/java" -Xshare:off -XX:DumpLoadedClassList=loaded -cp $jar runner.Rehearsal
"$java/bin/java" -Xshare:dump -XX:SharedClassListFile=loaded -XX:SharedArchiveFile="$java/runner.jsa" -cp $jar
cd .. && rm -r work
"""


def _copy(root: Path) -> None:
    home = Path(output_of("sh", "-c", HOME).strip())
    needed = ("bin/java", "lib/server/libjvm.so", "lib/libzip.so", "lib/libnio.so", "lib/libjimage.so")
    host.copy_libraries([home / name for name in needed], root)
    for name in ("java", "javac"):
        (root / "usr/local/bin" / name).symlink_to(f"../java/bin/{name}")


JDK = Toolchain(
    language="java",
    missing="Java needs Docker with access to a registry, or JDK 17 or newer on the PATH and JUnit 5 in "
    f"{JUNIT} (`sudo apt install default-jdk-headless junit5`): provide either.",
    version=("javac", "-version"),
    also=tuple(f"{JUNIT}/{name}.jar" for name in JARS.split()),
    oldest=(17,),
    debian=("default-jdk-headless", "junit5"),
    export=EXPORT,
    copy=_copy,
)
