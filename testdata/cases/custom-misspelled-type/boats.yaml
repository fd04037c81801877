apiVersion: harbour.example.com/v1
kind: TugBoat
metadata: {name: boat-0}
---
apiVersion: harbour.example.com/v1
kind: Tugboat  # error unknown-api
metadata: {name: boat-1}
---
apiVersion: harbour.example.com/v1
kind: TugBoats  # warning unknown-api
metadata: {name: boat-2}
---
apiVersion: harbour.example.com/v1
kind: Barge  # warning missing-schema
metadata: {name: boat-3}
---
apiVersion: harbour.example.com  # error unknown-api
kind: TugBoat
metadata: {name: boat-4}
---
apiVersion: harbour/v1  # error unknown-api
kind: TugBoat
metadata: {name: boat-5}
---
apiVersion: Harbour.example.com/v1  # error unknown-api
kind: TugBoat
metadata: {name: boat-6}
---
apiVersion: harbor.example.com/v1  # warning unknown-api
kind: TugBoat
metadata: {name: boat-7}
---
apiVersion: harbour.example.org/v1  # warning unknown-api
kind: TugBoat
metadata: {name: boat-8}
---
apiVersion: v1
kind: TugBoat  # warning unknown-api
metadata: {name: boat-9}
---
apiVersion: river.example.net/v1
kind: TugBoat  # warning missing-schema
metadata: {name: boat-10}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: dockcranes.dock.example.com}
spec:
  group: dock.example.com
  scope: Namespaced
  names: {kind: DockCrane, plural: dockcranes}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: harbour.example.com/v1  # warning unknown-api
kind: DockCrane
metadata: {name: in-another-service}
