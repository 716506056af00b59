package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	bucketName = "rote"
	accessKey  = "rote-tests"
	region     = "us-east-1"
)

type s3Server struct{ host, secretKey string }

var seaweed = sync.OnceValue(func() error {
	s, err := retried(startSeaweed)
	if err != nil {
		return err
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": "http://" + s.host, "AWS_ENDPOINT_URL_S3": "", "AWS_REGION": region,
		"AWS_ACCESS_KEY_ID": accessKey, "AWS_SECRET_ACCESS_KEY": s.secretKey, "AWS_SESSION_TOKEN": "",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
})

// S3 gives the s3:// URL of an empty place in a bucket. From the first call on, the process's AWS_ variables lead there.
// SeaweedFS holds back each write until it is 15 seconds old, so a test does its other work first.
func S3(t testing.TB) string {
	t.Helper()
	if err := seaweed(); err != nil {
		t.Fatal(err)
	}
	return "s3://" + bucketName + "/" + strings.ToLower(rand.Text()[:10])
}

func startSeaweed() (started s3Server, err error) {
	weed, err := find("weed", "need-seaweedfs", ".tools/seaweedfs/bin")
	if err != nil {
		return started, err
	}
	parts := []string{"s3", "master", "volume", "filer"}
	ports, err := freePorts(2 * len(parts))
	if err != nil {
		return started, err
	}
	started = s3Server{host: "127.0.0.1:" + ports[0], secretKey: rand.Text()}
	client, err := minio.New(started.host, &minio.Options{Creds: credentials.NewStaticV4(accessKey, started.secretKey, ""), Region: region, MaxRetries: 1})
	if err != nil {
		return started, err
	}
	s, err := newServer("seaweedfs", false)
	if err != nil {
		return started, err
	}
	identities := fmt.Sprintf(`{"identities": [{"name": "rote", "actions": ["Admin"], "credentials": [{"accessKey": %q, "secretKey": %q}]}]}`, accessKey, started.secretKey)
	// With more volumes than one to make, even the write of takesFiles would be held back.
	for name, content := range map[string]string{"s3.json": identities, "master.toml": "[master.volume_growth]\ncopy_1 = 1\n"} {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600); err != nil {
			return started, errors.Join(err, os.RemoveAll(s.dir))
		}
	}
	args := []string{
		"-logtostderr", "server", "-dir=" + s.dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=1024", "-volume.minFreeSpace=0", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0",
		"-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	for i, part := range parts {
		args = append(args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
		s.litter += " /tmp/seaweedfs-" + part + "-grpc-" + ports[2*i+1] + ".sock"
	}
	return started, s.start("KILL", func(ctx context.Context) error { return takesFiles(ctx, client) }, weed, args...)
}

// takesFiles makes the bucket. The S3 port answers before there is a volume to write to.
func takesFiles(ctx context.Context, client *minio.Client) error {
	exists, err := client.BucketExists(ctx, bucketName)
	if err == nil && !exists {
		err = client.MakeBucket(ctx, bucketName, minio.MakeBucketOptions{})
	}
	if err == nil {
		_, err = client.PutObject(ctx, bucketName, "ready", strings.NewReader("yes"), 3, minio.PutObjectOptions{})
	}
	return err
}
