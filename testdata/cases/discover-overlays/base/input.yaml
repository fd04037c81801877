apiVersion: v1
kind: Pod
secret: !env_var TOKEN
