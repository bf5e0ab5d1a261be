version: 1
groups:
  - {type: "lib::Team", scope: block}
functions:
  - name: ["lib::Reduce::{sum,max}", "lib::*"]
    where: {Kind: Raking}
    sync: block
    needs-values: true
    block: [Threads, "#1", 1]
    valid-threads: count
    scratch: "*this"
    result: root
    outputs: ["$0"]
