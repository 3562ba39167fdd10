import scipy.cluster.vq


def reference(points, centres, max_rounds):
    centres, labels = scipy.cluster.vq.kmeans2(points, centres, iter=max_rounds, minit="matrix")
    return {"centres": centres, "labels": labels.astype("int64")}
