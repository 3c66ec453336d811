# CPU:  docker build -t litfass .
# GPU:  docker build -t litfass:gpu --build-arg TORCH=cu130 .   (run it with --gpus all)
FROM python:3.12-slim AS build
ARG TORCH=cpu
ARG EXTRAS=full
RUN python -m venv /opt/litfass
ENV PATH=/opt/litfass/bin:$PATH
WORKDIR /source
COPY requirements.txt ./
RUN grep -E '^torch(vision)?==' requirements.txt > torch.txt \
    && pip install --no-cache-dir --index-url "https://download.pytorch.org/whl/${TORCH}" --requirement torch.txt
COPY . .
# hadolint ignore=DL3013
RUN pip install --no-cache-dir --constraint requirements.txt ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.12-slim
COPY --from=build /opt/litfass /opt/litfass
RUN useradd --create-home --uid 1000 litfass && install -d -o litfass /store /images /cache
# For a WSGI server of your own: --entrypoint gunicorn, with wsgi:app.
WORKDIR /app
COPY wsgi.py ./
USER 1000
ENV PATH=/opt/litfass/bin:$PATH \
    LITFASS_STORE=/store \
    LITFASS_CACHE=/cache/litfass \
    HF_HOME=/cache/huggingface \
    TORCH_HOME=/cache/torch \
    LITFASS_HOST=0.0.0.0 \
    LITFASS_PORT=8000
VOLUME ["/images", "/store", "/cache"]
EXPOSE 8000
# The first start fetches a model and walks the folder before it serves.
HEALTHCHECK --start-period=1h CMD ["python", "-m", "litfass.web.healthcheck"]
ENTRYPOINT ["litfass"]
CMD ["serve", "/images"]
