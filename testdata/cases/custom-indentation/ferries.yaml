apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: flat-block
spec:
  route: a
  engine:
  fuel: diesel  # error unknown-field
  power: 9
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: flat-free-map
spec:
  route: a
  tags:
  owner: ann  # error unknown-field
  team: blue
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: flat-labels
  labels:
  app: ferry  # error unknown-field
spec: {route: a}
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: out-of-an-item
spec:
  route: a
  decks:
  - name: top
  seats: 9  # error unknown-field
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: two-levels-deep
spec:
  decks:
  - name: top
    seats: 9
    bar:
      route: a  # error unknown-field
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: spec-in-metadata
  spec:  # error unknown-field
    route: a
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: no-spec-line
  route: a  # error unknown-field
  decks: []
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
name: flat-metadata  # error unknown-field
namespace: north
spec: {route: a}
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: two-mistakes
spec:
  route: a
  engine:
  fuel: diesel  # error unknown-field
  colour: red  # error unknown-field
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: only-empty
spec:
  route: a
  engine:  # warning type-mismatch
  colour: red  # error unknown-field
---
apiVersion: harbour.example.com/v1
kind: Ferry
metadata:
  name: first
spec: {route: a}
apiVersion: harbour.example.com/v1  # error duplicate-key
kind: Ferry
metadata:
  name: second
spec: {route: b}
