resources: [binding.yaml]
