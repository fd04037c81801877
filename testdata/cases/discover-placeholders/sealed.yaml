apiVersion: v1
kind: Secret
metadata:
  name: Sealed  # error invalid-name
type: ENC[AES256_GCM,data:AA==,type:str]
data:
  token: ENC[AES256_GCM,data:AA==,type:str]
sops:
  version: 3.9.0
