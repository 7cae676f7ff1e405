# In this folder: cp env.example .env, fill it in, name your image below and your host in
# kubernetes/ingress.yaml, then `kubectl apply -k .`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: moot
resources:
  - kubernetes/namespace.yaml
  - kubernetes/postgres.yaml
  - kubernetes/server.yaml
  - kubernetes/worker.yaml
  - kubernetes/ingress.yaml
images:
  - {name: moot, newName: registry.example.com/moot, newTag: 0.1.0}
configMapGenerator:
  - {name: config, files: [config.yaml]}
secretGenerator:
  - {name: secrets, envs: [.env]}
