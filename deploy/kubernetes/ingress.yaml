# Name DOMAIN in both places, and put its certificate in the secret `tls`. The controller's read
# timeout must be longer than mcp.wait_seconds.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: moot}
spec:
  tls: [{hosts: [moot.example.com], secretName: tls}]
  rules:
    - host: moot.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: server, port: {name: http}}}
