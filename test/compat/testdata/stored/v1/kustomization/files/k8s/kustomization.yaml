resources: [web.yaml]
namePrefix: prod-
images: [{name: example.test/app, newTag: "2"}]
configMapGenerator: [{name: settings, literals: [MESSAGE=hello]}]
