"""What one user, file or job may take. Each is set above what real products need."""

GIGABYTE = 2**30

UPLOAD_BYTES = 16 * GIGABYTE
WAITING_UPLOADS = 500
# Room that an upload must leave on the disk, so that the catalogue can still be written.
SPARE_BYTES = GIGABYTE // 4
BODY_BYTES = 16 * 2**20

ZIP_MEMBERS = 20_000
UNZIPPED_BYTES = 32 * GIGABYTE
VECTOR_BYTES = 2 * GIGABYTE
PIXELS = 50_000**2
SIDE_PX = 200_000
BANDS, SPECTRAL_BANDS = 64, 512
CUBE_VALUES = 4 * 10**9
FILES_BESIDE = 30
SENSORS = 6
CLASSES = 255
CATEGORIES = 4096
TABLES = 100
EDIT_PIXELS = 128 * 10**6
LABEL_VERTICES = 20_000_000
ZONE_VERTICES = 600_000
ZONES = 20_000
# Of an uploaded set of zones, so many fields are kept, if they have no more than so many values.
ZONE_FIELDS, FIELD_VALUES = 40, 30

QUEUED_JOBS = 100
LEASE_S = 20.0
SCENES_AT_ONCE = 50
# The memory of a job that reads an upload.
PARSING_BYTES = 6 * GIGABYTE

NAME_LETTERS = 200
WAITING_USERS = 200
TOKENS = 50
