# Hubs, a pool of hosts and NATS. docs/fleet.md has the commands, and the Secret that these need.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hindsight
labels:
  - pairs: {app.kubernetes.io/part-of: hindsight}
    includeTemplates: true
resources:
  - nats.yaml
  - hub.yaml
  - pool.yaml
configMapGenerator:
  - name: nats
    files: [nats.conf]
images:
  # Put the name under which you have pushed the Containerfile's image.
  - name: hindsight
    newName: hindsight
    newTag: latest
