resources: [../base]
patches: [{path: subjects.yaml}]
