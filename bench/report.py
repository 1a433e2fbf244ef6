#!/usr/bin/env python3
"""Times `flipmeter report` on a store of a billion flips: bench/report.py FLIPMETER FOLDER.

Running that many takes an hour, so this runs 12 million (8 flavors of 3,000 functions, on 15 cases
that call them all) and enlarges the store: each case is copied to make 75, and lasts 17 times as long.
"""
import os
import random
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

FLAVORS, FUNCTIONS, CALLS = 8, 3000, 200
CASE_COPIES, STRETCH = 5, 17
SECTIONS = "SECTIONS { .text 0x08000000 : { *(.text) *(.rodata) } .bss 0x20000000 : { *(.bss) } }"
MAIN = f"""
.syntax unified; .thumb; .word 0x20008000, main
.global main; .type main, %function
main: mov r6, #0x40000000
next: ldr r5, [r6, #4]; ldr r4, =table; add.w r4, r4, r5, lsl #2; movs r7, #{CALLS}
each: ldr r3, [r4], #4; blx r3; str r0, [r6]; subs r7, #1; bne each; b next
.ltorg; .size main, . - main
.type __stack_chk_fail, %function
__stack_chk_fail: b .; .size __stack_chk_fail, 2
"""


def symbol(index: int) -> str:
    owner = f"ParameterService{index}"
    return f"_ZN3etl{len(owner)}{owner}6insertINS_6vectorINS_4pairIt7MessageEELj500EEEEEvRKT_j"


def function(index: int, checked: bool) -> list[str]:
    draw, name = random.Random(index), symbol(index)
    lines = [f".type {name}, %function", f"{name}: push {{r4, lr}}", f"ldr r4, =value{index}"]
    lines += ["ldr r2, =guard; ldr r2, [r2]; push {r2}"] * checked + ["ldr r0, [r4]"]
    for _ in range(draw.choice([1, 1, 1, 2, 3, 6])):
        lines += [f"adds r0, #{draw.randrange(99)}; cmp r0, #{draw.randrange(200)}", "bhi 1f; lsls r0, #1; 1:"]
    lines += ["pop {r1}; cmp r1, r2; beq 1f; bl __stack_chk_fail; 1:"] * checked
    return lines + ["pop {r4, pc}; .ltorg", f".size {name}, . - {name}"]


def build(flavor: int) -> str:
    lines = [MAIN]
    for index in range(FUNCTIONS):
        lines += function(index, flavor > 0 and index % flavor == 0)
    lines += [".section .rodata; .align 2; table:"] + [f".word {symbol(i)}" for i in range(FUNCTIONS)]
    lines += [".size table, . - table; .bss; .align 2"]
    lines += [f"{name}: .space 4; .size {name}, 4" for name in [f"value{i}" for i in range(FUNCTIONS)] + ["guard"]]
    Path("firmware.s").write_text("\n".join(lines) + "\n")
    Path("firmware.ld").write_text(SECTIONS)
    path = f"flavor{flavor + 1}.elf"
    subprocess.run(["clang-19", "--target=thumbv7m-none-eabi", "-g", "-nostdlib", "-fuse-ld=lld", "-Wl,-e,main",
                    "-T", "firmware.ld", "firmware.s", "-o", path], check=True)
    return path


def enlarge(store: sqlite3.Connection) -> None:
    """The longer cases also get more kinds of block executions, as real ones would."""
    (traces,) = store.execute("SELECT max(id) FROM traces").fetchone()
    store.executescript(f"""
        UPDATE traces SET steps = steps * {STRETCH};
        UPDATE sites SET sites = sites * {STRETCH};
        UPDATE tallies SET flips = flips * {STRETCH}, exposure = exposure * {STRETCH};
        UPDATE counts SET flips = flips * {STRETCH}, exposure = exposure * {STRETCH};
        UPDATE places SET failing = failing * {STRETCH * CASE_COPIES}, exposure = exposure * {STRETCH * CASE_COPIES};
        WITH RECURSIVE shifts(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM shifts WHERE n + 1 < {STRETCH})
        INSERT INTO blocks SELECT trace, failing_text + n, failing_ram, executions FROM blocks, shifts WHERE true
        ON CONFLICT DO UPDATE SET executions = executions + excluded.executions;""")
    for copy in range(1, CASE_COPIES):
        for table, key in [("traces", "id")] + [(name, "trace") for name in ("sites", "tallies", "counts", "blocks")]:
            changed = {key: f"{key} + {copy * traces}", "case_name": f"case_name || '-{copy}'"}
            columns = [changed.get(row[1], row[1]) for row in store.execute(f"PRAGMA table_info({table})")]
            store.execute(f"INSERT INTO {table} SELECT {', '.join(columns)} FROM {table} WHERE {key} <= {traces}")
    store.commit()


def make_store(program: Path) -> None:
    Path("cases").mkdir(exist_ok=True)
    for first in range(0, FUNCTIONS, CALLS):
        Path(f"cases/from{first}.csv").write_text(f"event,address,size,value\nread,0x40000004,4,{first}\n")
    subprocess.run([program, "run", *map(build, range(FLAVORS)), "--case", "cases", "--verify", "0", "-o", "small"],
                   check=True, stdout=subprocess.DEVNULL)
    store = sqlite3.connect("small/campaign.sqlite")
    enlarge(store)
    store.close()
    Path("small").rename("large")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    program, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    if not Path("large").exists():
        make_store(program)
    start = time.monotonic()
    with subprocess.Popen([program, "report", "large"], stdout=subprocess.PIPE, text=True) as report:
        assert report.stdout
        title = report.stdout.read().partition("\n")[0]
        _, status, usage = os.wait4(report.pid, 0)
    if status:
        sys.exit("the report failed")
    size = Path("large/campaign.sqlite").stat().st_size
    print(f"{title}\nstore {size / 1e6:.0f} MB; report {time.monotonic() - start:.1f} s, {usage.ru_maxrss / 1e3:.0f} MB")


if __name__ == "__main__":
    main()
