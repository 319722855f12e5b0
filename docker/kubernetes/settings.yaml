# The Secret called doclane holds DOCLANE_API_KEY, DOCLANE_BROKER_URL and the AWS_* credentials.
apiVersion: v1
kind: ConfigMap
metadata: { name: doclane }
data:
  DOCLANE_STORE: s3://documents
  DOCLANE_CALLBACK_ALLOW: https://app.example
  DOCLANE_SWEEP_SECONDS: "60" # as often as the CronJob runs
  # The root file system is read-only, and downloads and fonts keep caches.
  XDG_CACHE_HOME: /tmp/cache
  HF_XET_CACHE: /models/.xet
  # The defaults count the node's cores, not the pod's.
  DOCLANE_SYNC_CONCURRENCY: "2"
  DOCLANE_CONCURRENCY: "2"
