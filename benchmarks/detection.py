"""Operators of object detectors: boxes, anchors, proposals and regions of interest."""

from __future__ import annotations

from typing import Any

from .core import Case, Category, Indices, Operator, Tensor, Via
from .core.tensor import Shape

# The side of the image in pixels, and the scale of its 32x32 feature map.
IMAGE_SIDE = 512
SCALE = 1 / 16
CLASSES = 20


def centres(rng: Any, shape: Shape) -> Any:
    """Boxes within the unit square, as centre and size."""
    return rng.uniform((0.2, 0.2, 0.05, 0.05), (0.8, 0.8, 0.4, 0.4), shape)


def corners(rng: Any, shape: Shape) -> Any:
    """The same boxes, as their top left and bottom right corners."""
    return _to_corners(centres(rng, shape))


def scores(rng: Any, shape: Shape) -> Any:
    """Between 0 and 1 with no ties, so that every correct sort gives the same order."""
    size = Tensor(*shape).size
    return (rng.permutation(size).reshape(shape) + 0.5) / size


def detections(rng: Any, shape: Shape) -> Any:
    """Rows of class, score and corners."""
    rows = (*shape[:-1], 1)
    return _join(rng.integers(0, CLASSES, rows), scores(rng, rows), corners(rng, (*shape[:-1], 4)))


def labels(rng: Any, shape: Shape) -> Any:
    """Rows of class and corners."""
    return _join(rng.integers(0, CLASSES, (*shape[:-1], 1)), corners(rng, (*shape[:-1], 4)))


def regions(rng: Any, shape: Shape) -> Any:
    """Rows of image index (0 or 1) and corners in pixels."""
    count = shape[0]
    return _join(rng.integers(0, 2, (count, 1)), corners(rng, (count, 4)) * IMAGE_SIDE)


def rotated(rng: Any, shape: Shape) -> Any:
    """Rows of image index (0 or 1), centre and size in pixels, and angle in degrees."""
    column = (shape[0], 1)
    boxes = centres(rng, (shape[0], 4)) * IMAGE_SIDE
    return _join(rng.integers(0, 2, column), boxes, rng.uniform(-90, 90, column))


def sizes(rng: Any, shape: Shape) -> Any:
    """Each image's height, width and scale."""
    return [(IMAGE_SIDE, IMAGE_SIDE, 1)] * shape[0]


def _join(*columns: Any) -> Any:
    import numpy

    return numpy.concatenate(columns, axis=-1)


def _to_corners(boxes: Any) -> Any:
    centre, half = boxes[..., :2], boxes[..., 2:] / 2
    return _join(centre - half, centre + half)


def _iou(lhs: Any, rhs: Any, format: str = "corner") -> Any:
    import numpy

    if format == "center":
        lhs, rhs = _to_corners(lhs), _to_corners(rhs)
    lhs = lhs[..., None, :]
    sides = numpy.minimum(lhs[..., 2:], rhs[:, 2:]) - numpy.maximum(lhs[..., :2], rhs[:, :2])
    shared = sides.clip(0).prod(-1)
    left, right = ((boxes[..., 2:] - boxes[..., :2]).prod(-1) for boxes in (lhs, rhs))
    return shared / (left + right - shared)


def _decode(offsets: Any, anchors: Any, format: str = "center", clip: float | None = None) -> Any:
    import numpy

    centre, size = anchors[..., :2], anchors[..., 2:]
    if format == "corner":
        centre, size = (centre + size) / 2, size - centre
    growth = numpy.exp(offsets[..., 2:].clip(-numpy.inf, clip))
    return _to_corners(_join(centre + offsets[..., :2] * size, size * growth))


def _ssd_targets(batch: int, anchors: int, **options: Any) -> Case:
    truth, predicted = Tensor(batch, 8, 5, fill=labels), Tensor(batch, CLASSES + 1, anchors)
    return Case(Tensor(1, anchors, 4, fill=corners), truth, predicted, **options)


def _ssd_heads(batch: int, anchors: int, **options: Any) -> Case:
    classes, offsets = Tensor(batch, CLASSES + 1, anchors, fill=scores), Tensor(batch, anchors * 4)
    return Case(classes, offsets, Tensor(1, anchors, 4, fill=corners), **options)


def _rpn_heads(batch: int, kept: int, **options: Any) -> Case:
    """The default scales and ratios make 12 anchors at each place."""
    objectness = Tensor(batch, 24, 32, 32, fill=scores)
    offsets = Tensor(batch, 48, 32, 32)
    images = Tensor(batch, 3, fill=sizes)
    return Case(objectness, offsets, images, rpn_pre_nms_top_n=kept, **options)


def _pool(channels: int, count: int, size: Any, **options: Any) -> Case:
    rois = Tensor(count, 5, fill=regions, constant=True)
    features = Tensor(2, channels, 32, 32)
    return Case(features, rois, pooled_size=size, spatial_scale=SCALE, **options)


def _deformable(*arrays: Tensor, pooled_size: int, **options: Any) -> Case:
    """R-FCN has one group of channels for each bin."""
    classes = arrays[0].shape[1] // pooled_size**2
    layout = {"pooled_size": pooled_size, "group_size": pooled_size, "output_dim": classes}
    return Case(*arrays, spatial_scale=SCALE, **layout, **options)


ROIS = Tensor(16, 5, fill=regions, constant=True)
ROTATED_ROIS = Tensor(16, 6, fill=rotated)
# Eight classes for each of 7x7 bins.
SCORE_MAPS = Tensor(2, 392, 32, 32)


class Detection(Category):
    """Boxes, SSD's anchors, region proposals and pooling over regions."""

    box_iou = Operator(
        nd="contrib.box_iou",
        npx="box_iou",
        expect=_iou,
        cases=[
            Case(Tensor(2048, 4, fill=corners), Tensor(32, 4, fill=corners)),
            Case(Tensor(4, 4, fill=corners), Tensor(16384, 4, fill=corners)).only_in("nd"),
            Case(
                Tensor(4, 64, 4, fill=centres), Tensor(256, 4, fill=centres), format="center"
            ).only_in("nd"),
        ],
    )
    box_nms = Operator(
        nd="contrib.box_nms",
        npx="box_nms",
        aliases=["nd.contrib.box_non_maximum_suppression"],
        backward=True,
        cases=[
            Case(Tensor(2, 4096, 6, fill=detections), topk=400, id_index=0),
            Case(Tensor(1, 768, 6, fill=detections), force_suppress=True).forward_only(),
            # Few of many boxes pass the threshold, as in YOLO.
            Case(Tensor(1, 16384, 6, fill=detections), valid_thresh=0.98, topk=400).only_in("nd"),
            Case(Tensor(16, 256, 6, fill=detections), valid_thresh=0.75, out_format="center")
            .only_in("nd")
            .forward_only(),
        ],
    )
    box_encode = Operator(
        nd="contrib.box_encode",
        npx="box_encode",
        cases=[
            Case(
                Indices(4, 8192, below=2),
                Indices(4, 8192, below=16),
                Tensor(4, 8192, 4, fill=corners),
                Tensor(4, 16, 4, fill=corners),
                Tensor(4),
                Tensor(4, range=(0.1, 0.2)),
            )
        ],
    )
    box_decode = Operator(
        nd="contrib.box_decode",
        npx="box_decode",
        expect=_decode,
        cases=[
            Case(Tensor(4, 8192, 4), Tensor(1, 8192, 4, fill=centres)),
            Case(
                Tensor(4, 8192, 4), Tensor(1, 8192, 4, fill=corners), format="corner", clip=0.5
            ).only_in("nd"),
        ],
    )
    bipartite_matching = Operator(
        nd="contrib.bipartite_matching",
        npx="bipartite_matching",
        cases=[
            case.fault("<1.4", "writes past its workspace, which may crash the process")
            for case in (
                Case(Tensor(2, 512, 8, fill=scores), threshold=0.5),
                Case(Tensor(96, 96, fill=scores), threshold=0.5, is_ascend=True).only_in("nd"),
            )
        ],
    )

    multibox_prior = Operator(
        nd="contrib.MultiBoxPrior",
        npx="multibox_prior",
        cases=[
            Case(Tensor(1, 16, 64, 64), sizes=(0.1, 0.2), ratios=(1, 2, 0.5)),
            Case(Tensor(1, 3, 256, 256), sizes=(0.25,), clip=True).only_in("nd"),
        ],
    )
    multibox_target = Operator(
        nd="contrib.MultiBoxTarget",
        npx="multibox_target",
        cases=[
            _ssd_targets(2, 1024),
            _ssd_targets(2, 1024, negative_mining_ratio=3).only_in("nd"),
        ],
    )
    multibox_detection = Operator(
        nd="contrib.MultiBoxDetection",
        npx="multibox_detection",
        cases=[
            _ssd_heads(1, 1024),
            _ssd_heads(2, 2048, nms_topk=400).only_in("nd"),
            _ssd_heads(4, 512, force_suppress=True).only_in("nd"),
        ],
    )
    proposal = Operator(
        nd="contrib.Proposal",
        cases=[_rpn_heads(1, 600), _rpn_heads(1, 300, output_score=True)],
    )
    multi_proposal = Operator(nd="contrib.MultiProposal", cases=[_rpn_heads(2, 300)])

    roi_pooling = Operator(
        nd="ROIPooling",
        npx="roi_pooling",
        backward=True,
        cases=[
            _pool(32, 16, (7, 7)),
            _pool(4, 128, (7, 7)).only_in("nd"),
            _pool(128, 2, (14, 14)).only_in("nd").forward_only(),
        ],
    )
    roi_align = Operator(
        nd="contrib.ROIAlign",
        backward=True,
        cases=[
            _pool(32, 16, (7, 7), sample_ratio=2),
            _pool(4, 64, (14, 14)),
            _pool(256, 2, (7, 7), sample_ratio=2),
            _pool(64, 16, (7, 7), aligned=True).only_on(">=1.7", "aligned").forward_only(),
            _pool(392, 32, (7, 7), position_sensitive=True).only_on(">=1.5", "position_sensitive"),
        ],
    )
    rotated_roi_align = Operator(
        nd="contrib.RROIAlign",
        cases=[
            Case(Tensor(2, 64, 32, 32), ROTATED_ROIS, pooled_size=(7, 7), spatial_scale=SCALE),
            Case(
                Tensor(2, 16, 32, 32),
                ROTATED_ROIS,
                pooled_size=(8, 32),
                spatial_scale=SCALE,
                sampling_ratio=2,
            ),
        ],
    )
    ps_roi_pooling = Operator(
        # Earlier builds return without computing anything.
        nd=Via("contrib.PSROIPooling", only_on=(">=1.4", "the CPU kernel")),
        backward=True,
        cases=[_pool(392, 32, 7, output_dim=8)],
    )
    deformable_ps_roi_pooling = Operator(
        # Earlier builds return without computing anything.
        nd=Via("contrib.DeformablePSROIPooling", _deformable, only_on=(">=1.5", "the CPU kernel")),
        backward=True,
        cases=[
            Case(
                SCORE_MAPS,
                ROIS,
                Tensor(16, 2, 7, 7),
                pooled_size=7,
                sample_per_part=2,
                trans_std=0.1,
            ),
            Case(SCORE_MAPS, ROIS, pooled_size=7, sample_per_part=4, no_trans=True).forward_only(),
        ],
    )
