# Kept by hand.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: demo.v1.0.0
spec:
  version: 1.0.0
  customresourcedefinitions:
    owned:
    - name: demos.example.com
      kind: Demo
      version: v1
  install:
    strategy: deployment
    spec:
      deployments:
      - name: demo
        spec:
          selector:
            matchLabels: {app: demo}
          template:
            metadata:
              labels: {app: demo, version: v1.0.0}
            spec:
              containers:
              - name: kube-rbac-proxy
                image: registry.example.com/other/proxy:v0.9
              - name: main
                image: registry.example.com/demo/operator:v1.0.0 # built by CI
