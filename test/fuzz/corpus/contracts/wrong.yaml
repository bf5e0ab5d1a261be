version: 2
functions:
  - name: "a{b,[c"
    sync: galaxy
  - &x {name: *x}
