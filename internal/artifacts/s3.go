package artifacts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"rote/internal/fault"
)

// Open gives the store at a folder's path, or at s3://BUCKET/PREFIX once that has answered.
func Open(ctx context.Context, where string) (Store, error) {
	scheme, place, isURL := strings.Cut(where, "://")
	if !isURL {
		dir, err := filepath.Abs(where)
		return Folder(dir), err
	}
	name, prefix, _ := strings.Cut(place, "/")
	prefix = strings.TrimSuffix(prefix, "/")
	// The address is not quoted, since people put keys into such.
	if scheme != "s3" || s3utils.CheckValidBucketName(name) != nil || checkKey(prefix) != nil || strings.ContainsAny(place, "@?#") {
		return nil, fault.New(fault.InvalidArgument, "the place for artifacts must be a folder or s3://BUCKET/PREFIX; keys and the endpoint go in the AWS_ variables")
	}
	client, err := connect()
	if err != nil {
		return nil, err
	}
	b := &bucket{client, name, prefix + "/"}
	for first := range client.ListObjectsIter(ctx, name, minio.ListObjectsOptions{Prefix: b.prefix, MaxKeys: 1}) {
		if first.Err != nil {
			return nil, b.explain(first.Err)
		}
		break
	}
	return b, ctx.Err()
}

// connect takes credentials from the environment alone, and so never asks a cloud's metadata address for them.
func connect() (*minio.Client, error) {
	id, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")
	if id == "" || secret == "" {
		return nil, fault.New(fault.InvalidArgument, "artifacts in a bucket need the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || (endpoint.Scheme != "http" && endpoint.Scheme != "https") || endpoint.Host == "" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, fault.New(fault.InvalidArgument, "AWS_ENDPOINT_URL must have the form https://HOST or http://HOST:PORT")
	}
	return minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(id, secret, os.Getenv("AWS_SESSION_TOKEN")),
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: 3,
	})
}

// bucket is a Store beneath a prefix, which ends in a slash.
type bucket struct {
	client       *minio.Client
	name, prefix string
}

func (b *bucket) Put(ctx context.Context, key string, r io.Reader, size int64) error {
	if err := checkKey(key); err != nil {
		return err
	}
	// The library would read a negative size as unknown, and seek in the reader if it could.
	source := &exactly{r: r, left: max(size, 0)}
	_, err := b.client.PutObject(ctx, b.name, b.prefix+key, source, source.left, minio.PutObjectOptions{})
	if source.err != nil {
		return source.err
	}
	return b.explain(err)
}

// exactly fails where its reader ends early. It keeps the error, which is the sender's and not the bucket's.
type exactly struct {
	r    io.Reader
	left int64
	err  error
}

func (e *exactly) Read(into []byte) (int, error) {
	if e.left == 0 {
		return 0, io.EOF
	}
	n, err := e.r.Read(into[:min(int64(len(into)), e.left)])
	if e.left -= int64(n); err == nil || e.left == 0 {
		return n, nil
	}
	e.err = err
	return n, errors.New("the file was cut short")
}

func (b *bucket) Open(ctx context.Context, key string) (io.ReadSeekCloser, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	object, err := b.client.GetObject(ctx, b.name, b.prefix+key, minio.GetObjectOptions{})
	if err != nil {
		return nil, b.explain(err)
	}
	if _, err = object.Stat(); err == nil {
		return object, nil
	}
	_ = object.Close()
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, absent(key)
	}
	return nil, b.explain(err)
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return b.explain(b.client.RemoveObject(ctx, b.name, b.prefix+key, minio.RemoveObjectOptions{}))
}

func (b *bucket) Walk(ctx context.Context, visit func(Object) error) error {
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix, Recursive: true}) {
		if object.Err != nil {
			return b.explain(object.Err)
		}
		// Some servers and consoles list folders as objects.
		if key := strings.TrimPrefix(object.Key, b.prefix); checkKey(key) == nil {
			if err := visit(Object{key, object.Size, object.LastModified}); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// explain says which of the settings is wrong.
func (b *bucket) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	host := b.client.EndpointURL().Host
	switch minio.ToErrorResponse(err).Code {
	case minio.NoSuchBucket:
		return fault.New(fault.InvalidArgument, "%s has no bucket %q; make it first", host, b.name)
	case "InvalidAccessKeyId":
		return fault.New(fault.Forbidden, "%s does not know the key in AWS_ACCESS_KEY_ID", host)
	case "SignatureDoesNotMatch":
		return fault.New(fault.Forbidden, "%s refused AWS_SECRET_ACCESS_KEY", host)
	case minio.AccessDenied:
		return fault.New(fault.Forbidden, "%s denies access to the bucket %q; the key must be allowed to list, get, put and delete there", host, b.name)
	}
	if cause, ok := errors.AsType[*url.Error](err); ok {
		return fault.New(fault.Disconnected, "cannot reach the bucket %q at %s: %v. Check AWS_ENDPOINT_URL", b.name, host, cause.Err)
	}
	return fmt.Errorf("the bucket %q at %s: %w", b.name, host, err)
}
